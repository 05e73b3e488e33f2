class OrdersController < ActionController::Base
  before_action :find_order

  def show
  end

  private

  def find_order
    @order = Order.find_by!(number: params[:id])
  end
end
